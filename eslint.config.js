import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "fuzz", "crates/ashlab/web/wasm", "crates/ashlab-core/wasm"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "smart"],
      "prefer-const": ["error", { destructuring: "all" }],
      // Names and comments come from files and from other players.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["crates/ashlab/tests/**", "benchmarks/**"], languageOptions: { globals: globals.node } },
  {
    files: ["crates/ashlab/tests/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...["fill", "selectOption", "dispatchEvent"].map((property) => ({
          property,
          message: "Use real keys and taps.",
        })),
      ],
    },
  },
];
