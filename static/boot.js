// What has to happen before Python is running: fetch it, show progress, report a failure, keep early
// presses, and veil the step-0 numbers if a link or saved work is about to replace them.
(() => {
  "use strict";
  const STALLED_MS = 45_000;
  const root = document.documentElement;
  const sizes = JSON.parse(document.currentScript.dataset.downloads); // path -> bytes
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  const loading = new AbortController(); // aborted, with every listener below, once Python is live
  const listen = (type, listener) => addEventListener(type, listener, { capture: true, signal: loading.signal });
  let received = 0;
  let failure = "";
  let stalled = false;
  let watchdog;

  function show() {
    const [bar, text] = document.querySelectorAll("#loading progress, #loading span");
    if (!text || loading.signal.aborted) return; // not parsed yet, or no longer needed
    const problem = failure || (stalled && "Nothing has arrived for a long time. Check your connection and reload.");
    let message = received < total ? "Downloading Python…" : "Starting Python…";
    if (problem) message = `Backprop Lab could not start. ${problem}`;
    root.toggleAttribute("data-failed", Boolean(problem));
    Object.assign(bar, { max: 1, value: (0.85 * received) / total, hidden: Boolean(problem) });
    if (text.textContent !== message) text.textContent = message; // a screen reader speaks every change
  }

  function fail(reason) {
    failure ||= reason; // the first failure is the cause of the rest
    show();
  }

  // A stall is reported but not final: on a poor connection the page may yet start.
  function progressed() {
    stalled = false;
    clearTimeout(watchdog);
    watchdog = setTimeout(() => {
      stalled = true;
      show();
    }, STALLED_MS);
    show();
  }

  const failToLoad = (url, why) => fail(`The file ${url.split("/").pop()} ${why}. Check your connection and reload.`);

  function failWith(error) {
    const lastLine = String(error?.message ?? error).trim().split("\n").pop(); // of a Python traceback
    fail(`It stopped with this error: ${lastLine}`);
  }

  async function count(response, path) {
    let size = 0;
    const reader = response.body.getReader();
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      size += part.value.length;
      received += part.value.length;
      progressed();
    }
    if (size !== sizes[path]) failToLoad(path, "arrived damaged");
  }

  async function download(path, arrived) {
    const response = await fetch(path).catch(() => null);
    if (!response?.ok) {
      failToLoad(path, response ? `could not be loaded (error ${response.status})` : "could not be loaded");
      return new Promise(() => {}); // Pyodide would only go on to fail less clearly
    }
    count(response.clone(), path).then(arrived, () => failToLoad(path, "was cut off"));
    if (path.endsWith(".gzip")) {
      const inflated = new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
      return inflated.arrayBuffer().then((archive) => new Response(archive), () => failToLoad(path, "arrived damaged"));
    }
    const mislabelled = path.endsWith(".wasm") && response.headers.get("Content-Type") !== "application/wasm";
    return mislabelled ? new Response(response.body, { headers: { "Content-Type": "application/wasm" } }) : response;
  }

  // PyScript and Pyodide ask for their files one after another and report no progress. So they are fetched
  // here, and `fetch` hands each one over when it is asked for; X.gzip is handed over, inflated, as X.
  // The interpreter has the line to itself first, and then starts while what it is to run arrives.
  function downloadAll() {
    let arrived;
    const interpreter = new Promise((resolve) => (arrived = resolve));
    const start = (path) =>
      /(packages|application)\.zip/.test(path)
        ? interpreter.then(() => download(path))
        : download(path, path.endsWith(".wasm") ? arrived : null);
    const address = (path) => new URL(path.replace(/\.gzip$/, ""), location).href;
    const started = new Map(Object.keys(sizes).map((path) => [address(path), start(path)]));
    const realFetch = window.fetch;
    window.fetch = (url, ...options) => started.get(String(url)) ?? realFetch(url, ...options);
    loading.signal.addEventListener("abort", () => {
      window.fetch = realFetch;
      started.clear();
    });
    compileEarly(started.get(address(Object.keys(sizes).find((path) => path.endsWith(".wasm")))));
    progressed();
  }

  // Pyodide would begin to compile the interpreter only once the page and all its scripts have loaded.
  function compileEarly(response) {
    const real = WebAssembly.instantiateStreaming;
    const compiled = WebAssembly.compileStreaming(response);
    compiled.catch(() => {}); // `count` names the damaged file
    WebAssembly.instantiateStreaming = async (_, imports) => {
      WebAssembly.instantiateStreaming = real;
      return { module: await compiled, instance: await WebAssembly.instantiate(await compiled, imports) };
    };
  }

  // PyScript opens IndexedDB for features that this page does not use, and never starts if the browser
  // blocks storage. So until it has started, it is shown an empty database instead.
  function spareStorage() {
    const real = Object.getOwnPropertyDescriptor(window, "indexedDB") ?? { value: undefined };
    const answer = (result) => {
      const request = { result };
      queueMicrotask(() => request.onsuccess({ target: request }));
      return request;
    };
    const empty = { transaction: () => ({ objectStore: () => ({ getAllKeys: () => answer([]) }) }), close() {} };
    Object.defineProperty(window, "indexedDB", { configurable: true, value: { open: () => answer(empty) } });
    listen("py:ready", () => Object.defineProperty(window, "indexedDB", real));
  }

  function hasSavedWork() {
    try {
      return Object.keys(localStorage).some((key) => key.startsWith("backprop-lab:work"));
    } catch {
      return false; // storage is blocked
    }
  }

  function keepPress(type, selector) {
    listen(type, (event) => {
      const target = event.target.closest?.(selector);
      if (!target || root.hasAttribute("data-ready")) return;
      window.earlyEvents.push({ type, target, value: target.value, checked: target.checked, file: target.files?.[0] });
    });
  }

  async function keepForOffline() {
    try {
      await navigator.serviceWorker.register("service-worker.js", { updateViaCache: "none" });
    } catch {
      // Plain http or blocked storage: the page works, but not offline.
    }
  }

  root.toggleAttribute("data-veiled", location.hash.startsWith("#v") || hasSavedWork());
  window.earlyEvents = [];
  keepPress("click", "button[data-act], td[data-act]");
  keepPress("change", "input[data-act], select[data-act], textarea[data-act]");

  listen("DOMContentLoaded", show);
  listen("py:progress", progressed);
  listen("unhandledrejection", (event) => failWith(event.reason));
  listen("error", (event) => {
    const { target } = event;
    if (target.matches?.("script, link[rel=modulepreload]")) failToLoad(target.src ?? target.href, "could not be loaded");
    else if (event.filename?.startsWith(location.origin)) failWith(event.error ?? event.message);
  });

  new MutationObserver(() => {
    clearTimeout(watchdog);
    root.removeAttribute("data-failed");
    loading.abort();
    keepForOffline();
  }).observe(root, { attributeFilter: ["data-ready"] });

  if (location.protocol === "file:") {
    fail("Browsers do not run it from a file. Put this folder on a web host, or run “backprop-lab serve”.");
  } else if (typeof WebAssembly !== "object") {
    fail("It needs WebAssembly, which this browser lacks or has turned off.");
  } else {
    spareStorage();
    downloadAll();
  }
})();
