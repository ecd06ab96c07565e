// When the server comes back, the page loads anew. What was typed in it is put back as each field appears again.
(() => {
  const fields = ".q-input input, .q-textarea textarea", typed = new Set();
  const nameOf = (field) => [location.href, field.closest("section")?.ariaLabel, field.ariaLabel].join("\n");
  const unsent = JSON.parse(sessionStorage.unsent ?? "{}");
  let wasDown = false;
  delete sessionStorage.unsent;

  addEventListener("input", ({ target }) => target.matches(fields) && typed.add(target), true);
  const look = () => (wasDown ||= document.querySelector('#popup[aria-hidden="false"]') !== null);
  setInterval(look, 200);
  addEventListener("pagehide", () => {
    const shown = [...typed].filter((field) => field.isConnected && field.value);
    if (look()) sessionStorage.unsent = JSON.stringify({ ...unsent, ...Object.fromEntries(shown.map((field) => [nameOf(field), field.value])) });
  });

  const restore = setInterval(() => {
    if (!Object.keys(unsent).length) return clearInterval(restore);
    for (const field of window.did_handshake ? document.querySelectorAll(fields) : []) {
      if (!(nameOf(field) in unsent)) continue;
      field.value = unsent[nameOf(field)];
      delete unsent[nameOf(field)];
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }, 200);
})();
