// The guests' page, which has only the games.

import { query } from "../common/dom.js";
import { dismissAll } from "../common/notifications.js";
import { showPreferences } from "../common/preferences.js";
import { Play } from "./play.js";

showPreferences();
const play = new Play(query("[data-view=play]"));
const route = () => {
  dismissAll();
  play.show(location.hash.split("/").slice(1));
};
addEventListener("hashchange", route);
route();
