importScripts("scanner.js");
wasm_bindgen({ module_or_path: "scanner_bg.wasm" }).catch((error) => reportError(error));
