// Runs in a page, with every fold open, and reports what is in it and what is wrong with it.
async (isFull) => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const frame = () => new Promise(requestAnimationFrame);
  const excerpt = (element) => element.textContent.trim().slice(0, 80);

  const still = document.createElement("style");
  still.textContent = "* { animation: none !important; transition: none !important; }";
  document.head.append(still);
  for (const fold of all("article details")) fold.open = true;
  await frame();
  await document.fonts.ready;
  await frame();
  await frame();

  // KaTeX marks what it cannot parse, and prints an unknown command in red.
  const brokenMaths = [
    ...all('.katex-error, .katex-html [style*="#cc0000"], .katex-html [style*="204, 0, 0"]'),
    ...all("article .math:not(:has(.katex))"),
  ].map(excerpt);
  const prose = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (prose.nextNode()) {
    const { data, parentElement } = prose.currentNode;
    const looksLikeTeX = /\$\$|\$\S[^$]*\$|\\[a-zA-Z]+\{/.test(data);
    if (looksLikeTeX && !parentElement.closest("code, pre, script, .math, .katex")) {
      brokenMaths.push(data.slice(0, 80));
    }
  }

  // The theme may clip what is too wide instead of scrolling it, which is no better.
  const { clientWidth, scrollWidth } = document.documentElement;
  const scrolls = "pre, .katex-display, .pst-scrollable-table-container, .cell_output > .output";
  const tooWide = all("article :is(img, svg, table, code, a, input, button, .base, .sig)")
    .filter((element) => element.getBoundingClientRect().right > clientWidth + 1)
    .filter((element) => !element.closest(scrolls))
    .map((element) => `${element.tagName}: ${excerpt(element)}`);
  if (scrollWidth > clientWidth) tooWide.push(`the page is ${scrollWidth} pixels wide`);

  const found = {
    brokenMaths,
    tooWide,
    badImages: all("article img")
      .filter(({ alt, naturalWidth }) => !naturalWidth || !alt.trim() || /\.(svg|png)$/.test(alt))
      .map(({ src }) => src.slice(0, 120)),
    rawScalars: all("span.output")
      .map(excerpt)
      .filter((text) => /^(np\.\w+|tensor)\(/.test(text)),
    uncaptioned: all("article .cell_output img")
      .filter((image) => !image.closest("figure"))
      .map(({ alt }) => alt),
    figures: all("article figure .caption-text").length,
    formulae: all("article .katex").length,
    links: all("a[href]").map(({ href }) => href),
    anchors: all("[id]").map(({ id }) => id),
  };

  // The frame around the article, the colours of code and maths, and the dark theme are the same
  // everywhere and are most of axe's work. So they are checked on one page of each kind.
  const beyond = (kept, selector) => all(selector).slice(isFull ? kept : 0);
  for (const formula of beyond(12, "article .math .katex")) formula.replaceWith("maths");
  for (const code of beyond(4, "article pre")) code.replaceChildren(code.textContent);
  for (const sidebar of beyond(2, ".bd-sidebar-primary, .bd-sidebar-secondary")) sidebar.remove();
  const scope = isFull ? document : "article";

  // Text in the same colours, within the same kinds of element, has the same contrast. In a drawing,
  // the colour behind it depends on where it is.
  function markEachLook(element, around, seen) {
    const { color, backgroundColor, opacity, font } = getComputedStyle(element);
    const look = [around, element.tagName, element.classList, color, backgroundColor, opacity, font];
    const hasText = [...element.childNodes].some((node) => node.nodeValue?.trim());
    const isRepeat = hasText && !element.closest("svg") && seen.has(`${look}`);
    if (hasText && element.checkVisibility()) seen.add(`${look}`);
    element.toggleAttribute("data-repeat", isRepeat);
    for (const child of element.children) markEachLook(child, `${look}`, seen);
  }
  axe.configure({ rules: [{ id: "color-contrast", selector: ":not([data-repeat])" }] });

  const inaccessible = [];
  for (const theme of isFull ? ["light", "dark"] : ["light"]) {
    document.documentElement.dataset.theme = theme;
    markEachLook(document.body, "", new Set());
    const rules = theme === "dark" ? { runOnly: ["color-contrast", "link-in-text-block"] } : {};
    const { violations } = await axe.run(scope, {
      resultTypes: ["violations"],
      preload: false,
      ...rules,
    });
    for (const { id, impact, nodes } of violations) {
      if (["serious", "critical"].includes(impact)) {
        inaccessible.push(`${id} (${theme}): ${nodes[0].html.slice(0, 160)}`);
      }
    }
  }

  return { ...found, inaccessible };
};
