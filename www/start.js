wasm_bindgen({ module_or_path: "page_bg.wasm" }).catch((error) => {
  const message = document.createElement("p");
  message.className = "fatal";
  message.textContent = `offlink could not start: ${error}`;
  document.body.replaceChildren(message);
});
