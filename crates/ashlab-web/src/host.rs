//! The browser as a host: it has a clock and random numbers, one thread and no files.

use std::borrow::Cow;
use std::time::Duration;

use ashlab_base::Host;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "../worker/host.js")]
extern "C" {
    pub(crate) fn milliseconds() -> f64;
    #[wasm_bindgen(js_name = randomWord)]
    pub(crate) fn random_word() -> u32;
    #[wasm_bindgen(js_name = sendText)]
    pub(crate) fn send_text(text: &str);
    #[wasm_bindgen(js_name = sendBytes)]
    pub(crate) fn send_bytes(bytes: &[u8]);
    #[wasm_bindgen(js_name = reportPanic)]
    fn report_panic(message: &str);
    #[wasm_bindgen(js_name = viewerScript)]
    fn viewer_script() -> Option<String>;
}

struct Browser;

ashlab_base::register_host!(Browser);

impl Host for Browser {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(milliseconds() / 1000.0)
    }

    /// Half of this is the budget for cells. A module can address 4 GiB, and a phone gives far less.
    fn memory(&self) -> u64 {
        2 << 30
    }

    fn viewer_script(&self) -> Option<String> {
        viewer_script()
    }

    fn transcode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        ashlab_base::text::in_detected_encoding(bytes)
    }
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report_panic(&panic.to_string())));
}
