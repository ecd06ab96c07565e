// Sends files, and whole folders, that are dropped anywhere on the page or chosen in a dialog.
(() => {
  const hidden = (name) => name.split("/").some((part) => /^[.~]|^__MACOSX$|^thumbs\.db$/i.test(part));

  async function* walk(entry) {
    if (entry.isFile) return yield [entry.fullPath.slice(1), await new Promise((ok, no) => entry.file(ok, no))];
    const reader = entry.createReader();
    for (let some; (some = await new Promise((ok, no) => reader.readEntries(ok, no))).length; )
      for (const each of some) yield* walk(each);
  }

  async function send(named, asLogo) {
    named = named.filter(([name]) => !hidden(name));
    // A dropped folder that is a job itself gives its contents, since a job's descriptions lie at its top.
    const tops = new Set(named.map(([name]) => name.split("/")[0]));
    if (tops.size === 1 && named.some(([name]) => /^[^/]+\/([^/]*schedule[^/]*|[^/]*\.toml)$/i.test(name)))
      named = named.map(([name, file]) => [name.slice(name.indexOf("/") + 1), file]);
    const outcome = { added: 0, replaced: [], renamed: [], refused: [] };
    const limit = +document.querySelector("meta[name=upload-limit-mb]").content;
    for (const [done, [name, file]] of named.entries()) {
      document.body.dataset.sending = `Adding file ${done + 1} of ${named.length}`;
      try {
        if (file.size > limit * 1e6) throw `${name}: the limit for one file is ${limit} MB.`;
        const reply = await (await fetch(`/upload?${new URLSearchParams({ name })}`, { method: "PUT", body: file })).json();
        if (reply.refused) throw reply.refused;
        outcome.added += 1;
        if (reply.kept) outcome.replaced.push(reply.path);
        else if (reply.path !== name.normalize()) outcome.renamed.push(reply.path);
        if (asLogo) outcome.logo = reply.path;
      } catch (cause) {
        outcome.refused.push(typeof cause === "string" ? cause : `${name}: the file could not be sent.`);
      }
    }
    delete document.body.dataset.sending;
    for (const list of ["replaced", "renamed", "refused"]) outcome[list].splice(2000);
    emitEvent("files_sent", outcome);
  }

  // `what` is "files", "folder" or "logo".
  window.chooseFiles = (what) => {
    const choices = { files: { multiple: true }, folder: { webkitdirectory: true }, logo: { accept: ".png,.jpg,.jpeg,.gif,.bmp" } };
    const input = Object.assign(document.createElement("input"), { type: "file" }, choices[what]);
    input.onchange = () => send([...input.files].map((file) => [file.webkitRelativePath || file.name, file]), what === "logo");
    input.click();
  };

  let depth = 0;
  const follow = (type, step) =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      depth = Math.max(step(depth, event), 0);
      document.body.classList.toggle("dropping", depth > 0);
    });
  follow("dragenter", (depth) => depth + 1);
  follow("dragover", (depth) => depth);
  follow("dragleave", (depth) => depth - 1);
  follow("drop", (_, event) => {
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]); // only good during the event
    (async () => {
      const named = [];
      for (const [entry, file] of dropped)
        if (entry?.isDirectory) for await (const each of walk(entry)) named.push(each);
        else named.push([file.name, file]);
      await send(named);
    })();
    return 0;
  });
})();
