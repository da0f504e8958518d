import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { read, textOf } from "./read.ts";

describe("CSV", () => {
  const TABLE = "| 品項 | Price | 備註 |\n| --- | --- | --- |\n| 烏龍茶 | 3,5 | a \\| b |\n| Tea | 12 | 無 |";

  it.each([
    ["commas", '品項,Price,備註\n烏龍茶,"3,5",a | b\nTea,12,無\n'],
    ["semicolons and a decimal comma", "品項;Price;備註\r\n烏龍茶;3,5;a | b\r\nTea;12;無"],
    ["tabs in UTF-16", iconv.encode("\uFEFF品項\tPrice\t備註\r\n烏龍茶\t3,5\ta | b\r\nTea\t12\t無\r\n", "utf-16le")],
    ["a sep= line", "\uFEFFsep=^\r\n品項^Price^備註\r\n烏龍茶^3,5^a | b\r\nTea^12^無\r\n"],
    ["empty rows and columns", ',,,,\n,品項,Price,備註,\n\n,烏龍茶,"3,5",a | b,\n,,,,\n,Tea,12,無,\n'],
    ["spaces after commas, and old Mac line ends", '品項, Price, 備註\r烏龍茶, "3,5", a | b\rTea, 12, 無'],
    ["a line break in a cell", '品項,Price,備註\n烏龍茶,"3,5","a |\nb"\nTea,12,無\n'],
  ])("reads %s", async (_, content) => {
    expect(await textOf("PRICES.CSV", content)).toBe(TABLE);
  });

  it("puts title rows above the table", async () => {
    const text = await textOf("a.csv", "報價單, 三月\n\n品項;Price;備註\n烏龍茶;3,5;a | b\nTea;12;無\n");
    expect(text).toBe(`報價單, 三月\n\n${TABLE}`);
  });

  it("keeps the header of a cross table", async () => {
    expect(await textOf("a.csv", ",Q1\nTea,1\nRice,2\n")).toMatch(/^\| {2}\| Q1 \|\n\| ---/);
  });

  it("loses no row to a quotation mark that is never closed", async () => {
    const { text, warnings } = await read("a.tsv", 'part\tsize\npipe\t"3 inch\nbolt\t4 mm\n');
    expect(text).toContain('| pipe | "3 inch |\n| bolt | 4 mm |');
    expect(warnings).toHaveLength(1);
  });

  it("refuses binary data", async () => {
    await expect(read("a.csv", Buffer.alloc(500, "\x89\0\x01\x02\xfe\x03\x04", "latin1"))).rejects.toMatchObject({
      code: "FILE_CORRUPT",
    });
  });
});

describe("JSON", () => {
  it("resolves escapes, keeps long numbers, and makes sections of the top object", async () => {
    const json = '{"id": 12345678901234567890, "\\u54c1\\u9805": [{"name": "紅茶", "tags": ["hot"]}], "done": false}';
    expect(await textOf("a.json", json)).toBe(
      "- id: 12345678901234567890\n\n## 品項\n\n- name: 紅茶\n- tags:\n  - hot\n\n## done\n\n- done: false",
    );
  });

  it("accepts comments, trailing commas and Python's non-numbers", async () => {
    const text = await textOf("a.json", '{\n// 逾時\n"low": -Infinity, "mean": NaN,\n}');
    expect(text).toBe("- // 逾時\n- low: -Infinity\n- mean: NaN");
  });

  it.each([
    ["a.jsonl", '{"a": "茶"}\r\n\r\n{"a": "tea"}\r\n'],
    ["a.json", '{"a": "茶"}\n{"a": "tea"}'],
    ["a.jsonl", '{\n  "a": "茶"\n}\n{\n  "a": "tea"\n}\n'],
    ["a.jsonl", '[{"a": "茶"}, {"a": "tea"}]'],
  ])("reads records from %s however they are set out", async (name, content) => {
    expect(await textOf(name, content)).toBe("- a: 茶\n\n- a: tea");
  });

  it("keeps a damaged line of a log as text", async () => {
    const { text, warnings } = await read("a.jsonl", '{"a": 1}\n{"a": "cut sho\n{"a": 3}\n');
    expect(text).toBe('- a: 1\n\n{"a": "cut sho\n\n- a: 3');
    expect(warnings).toEqual([expect.stringContaining("line 2")]);
  });

  it.each([
    ['{\n"a": 1,\n"b": oops\n}', "FILE_CORRUPT", /oops on line 3/],
    ['{"a": [1, 2', "FILE_CORRUPT", /ends before/],
    ["[".repeat(100_000), "FILE_TOO_LARGE", /200 levels/],
    ["[]", "NO_TEXT", /no text/],
  ])("names the fault in bad input %#", async (content, code, message) => {
    await expect(read("a.json", content)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });
});

describe("notebooks", () => {
  it("keeps prose, code and text output, and drops pictures", async () => {
    const outputs = [
      { output_type: "stream", text: ["延遲 12 ms\n"] },
      { output_type: "display_data", data: { "image/png": "iVBORw0KGgo=" } },
      { output_type: "error", ename: "KeyError", evalue: "\x1b[31m'city'\x1b[0m" },
    ];
    const cells = [
      { cell_type: "markdown", source: ["# 分析\n", "Latency by city"] },
      { cell_type: "code", source: "# not a heading\nplot()", outputs },
    ];
    const notebook = { cells, metadata: { language_info: { name: "python" } }, nbformat: 4 };
    expect(await textOf("a.ipynb", JSON.stringify(notebook))).toBe(
      "# 分析\nLatency by city\n\n```python\n# not a heading\nplot()\n```\n\n```output\n延遲 12 ms\n```\n\n```output\nKeyError: 'city'\n```",
    );
  });
});

describe("HTML", () => {
  it("drops scripts and navigation, and keeps everything else as written", async () => {
    const { text, title } = await read(
      "a.html",
      `<title>茶行</title><script>track()</script><nav><a href="/">Home</a></nav>
       <p>週五<b>不要</b>部署 max_retries * 2 &amp; <a href="https://example.com/a">more</a>
       <img alt="chart" src="data:image/png;base64,AAAA"><pre># kept\n  as is</pre>
       <aside>側欄</aside><footer>Tel 0912</footer>`,
    );
    expect(title).toBe("茶行");
    expect(text).toBe(
      "週五不要部署 max_retries * 2 & [more](https://example.com/a) chart\n\n```\n# kept\n  as is\n```\n\n側欄\n\nTel 0912",
    );
  });

  it("keeps cells in their columns under spans", async () => {
    const html = "<table><tr><td>a<td>b<td>c<tr><td rowspan=2>北<td colspan=2>wide<tr><td><td>3</table>";
    expect(await textOf("a.html", html)).toBe("| a | b | c |\n| --- | --- | --- |\n| 北 | wide |  |\n| 北 |  | 3 |");
  });

  it("keeps the summary of a folded part apart from its text", async () => {
    expect(await textOf("a.html", "<details><summary>More</summary>hidden</details>")).toBe("More\n\nhidden");
  });

  it("marks raised figures and signs, but not letters", async () => {
    expect(await textOf("a.html", "<p>10<sup>-3</sup> 10<sup>−6</sup> 1<sup>st</sup>")).toBe("10^-3 10^−6 1st");
  });

  it("unwraps tables that only lay a page out", async () => {
    const html = "<table><tr><td>Menu<td><h1>Title</h1><p>Body</table>";
    expect(await textOf("a.html", html)).toBe("Menu\n\n# Title\n\nBody");
  });

  it.each([
    ["big5", "big5", "茶"],
    ["gb2312", "gbk", "镕"],
    ["iso-8859-2", "iso-8859-2", "Łódź"],
    ["big5", "utf-8", "週五不要部署"],
    ["utf-8", "big5", "週五把快取改成之後延遲降了一半"],
    ["utf-8", "utf-16", "週五不要部署"],
  ])("reads a page that declares %s and is saved as %s", async (declared, saved, words) => {
    expect(await textOf("a.htm", iconv.encode(`<meta charset="${declared}"><p>${words}`, saved))).toBe(words);
  });

  it("reads a web export that is named as a workbook", async () => {
    expect(await textOf("a.xls", "<table><tr><td>a<td>b<tr><td>1<td>2</table>")).toContain("| 1 | 2 |");
  });

  it("numbers the items of a list, empty and nested ones too", async () => {
    const html = "<ol start=9><li>a<ol><li>x<li>y</ol><li><li>c<ul><li>z</ul></ol>";
    expect(await textOf("a.html", html)).toBe("9.  a\n    1.  x\n    2.  y\n\n11.  c\n     -   z");
  });

  it("reads a long table whose cells and fonts are never closed", async () => {
    const text = await textOf("a.html", `<table>${"<tr><td><font size=2>a<td><font size=2>b".repeat(1500)}</table>`);
    expect(text.match(/\| a \| b \|/g)).toHaveLength(1500);
  });

  it.each(["<div>if a:</div><div>  b</div>", "<span>if a:<br></span><span>  b<br></span>", "<div>if a:<br></div>  b"])(
    "keeps the lines of code in %s",
    async (code) => {
      expect(await textOf("a.html", `<pre><code>${code}</code></pre>`)).toBe("```\nif a:\n  b\n```");
    },
  );

  it.each(["<div>", "<td><div>", "<table><td><font>"])("refuses endless nesting of %s", async (tags) => {
    await expect(read("a.html", `${tags.repeat(100_000)}x`)).rejects.toMatchObject({ code: "FILE_TOO_LARGE" });
  });
});
