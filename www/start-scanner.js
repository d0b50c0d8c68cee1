importScripts("page.js");
wasm_bindgen({ module_or_path: "page_bg.wasm" }).catch((error) => reportError(error));
