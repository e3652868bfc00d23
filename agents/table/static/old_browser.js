// Tells a browser that cannot run the page so. It must therefore be written in the oldest JavaScript.

var heedsSignals = false;
try {
  // Safari reads this option from version 15 on, by when it has all else that the page needs.
  addEventListener("test", null, {
    get signal() {
      heedsSignals = true;
      return undefined;
    },
  });
} catch (_error) {}
document.getElementById("too-old").hidden = heedsSignals;
