#pragma once

#include <string_view>

namespace tussock::page {

/// Colours c0 to c6 follow Okabe and Ito's palette, with its yellow darkened to show on white.
constexpr std::string_view kStyle = R"css(
:root{color-scheme:light dark;--page:#f5f6f3;--card:#fff;--ink:#1b2420;--soft:#58645e;--rule:#e2e6e1;
--brand:#1f6f4a;--right:20 125 200;--wrong:235 125 0}
.c0{color:#0072b2}.c1{color:#e69f00}.c2{color:#009e73}.c3{color:#cc79a7}.c4{color:#56b4e9}.c5{color:#d55e00}
.c6{color:#d6c91f}.c7{color:#8d9692}.c8{color:var(--ink)}
@media(prefers-color-scheme:dark){:root{--page:#111513;--card:#1b211e;--ink:#e9eeeb;--soft:#a3afa9;--rule:#2f3834;
--brand:#74cf9f;--right:45 145 220}.c0{color:#3391d6}.c4{color:#a5dbfa}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
main{max-width:1160px;margin:auto;padding:32px 24px}
header>small{color:var(--brand);font-weight:700;letter-spacing:.1em;text-transform:uppercase}
h1{margin:0 0 18px;font-size:28px;line-height:1.25}
h2{margin:0;font-size:17px}
h3{margin:14px 0 4px;font-size:13px}
small{color:var(--soft);font-size:12px;font-weight:400}
section,.tiles>div{background:var(--card);border:1px solid var(--rule);border-radius:10px;padding:16px 20px;min-width:0}
section{margin-bottom:16px}
section>p{margin:2px 0 12px;color:var(--soft);font-size:13px}
section>p b,figure b{color:var(--ink)}
.tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(200px,1fr));gap:16px;color:var(--soft);font-size:13px}
.tiles b{display:block;color:var(--ink);font-size:32px;line-height:1.3}
#split{margin:16px 2px}
#notes{border-left:4px solid #e69f00;font-size:13px}
#notes ul{margin:6px 0 0;padding-left:18px}
summary{cursor:pointer;color:var(--soft)}
.pair{display:grid;grid-template-columns:1fr 1fr;gap:0 16px}
.pair>section{display:flex;flex-direction:column}
.pair>section:only-child{grid-column:1/-1}
table{width:100%;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}
th{color:var(--soft);font-size:12px;font-weight:600}
.figures td,.figures th,.text td,.text th{padding:4px 0 5px 14px;text-align:right;border-bottom:1px solid var(--rule)}
.figures tr>:first-child,.text tr>:first-child{padding-left:0;text-align:left}
.figures tr:last-child td,.text tr:last-child td{border:0}
.figures tr>:not(:first-child){white-space:nowrap}
.figures tr>:first-child{width:30%}
.figures.mistakes tr>:first-child,#features tr>:first-child,#recordings tr>:first-child{width:45%}
.text td,.text th{text-align:left;overflow-wrap:break-word}
.scroll{overflow-x:auto}
figure+table,table+table{margin-top:14px}
.bar{display:block;width:0;min-width:100%;height:4px;border-radius:2px;background:var(--rule);fill:currentColor}
.matrix{table-layout:fixed;border-collapse:separate;border-spacing:2px;flex:auto;max-height:480px}
.matrix td{height:44px;padding:0;text-align:center;white-space:nowrap;border-radius:3px}
.matrix th{padding:0 6px 0 0;font-size:inherit;font-weight:500;text-align:right;white-space:nowrap;overflow:hidden;
text-overflow:ellipsis;color:var(--ink)}
.matrix tr:first-child>*{height:1px;padding:0 0 4px;text-align:center;vertical-align:bottom}
.matrix tr+tr td:empty{background:var(--page)}
.turned th div{margin:auto;writing-mode:vertical-rl;rotate:180deg;line-height:1.15}
.many{font-size:12px;max-height:none}
.many td{height:26px}
.many tr+tr td:empty{opacity:.5}
figure{display:flex;flex-direction:column;flex:auto;margin:0;color:var(--soft);font-size:12px;min-width:0}
.plot{display:flex;flex-direction:column;flex:auto;padding:14px 18px 0 0}
.plot>svg{flex:auto;width:100%;height:220px;max-height:420px;fill:var(--soft)}
.plot svg{overflow:visible}
.plot line{stroke:var(--rule)}
.plot path{fill:none;stroke:currentColor;stroke-width:2;stroke-linecap:round;stroke-linejoin:round;
vector-effect:non-scaling-stroke}
.plot .dashes{stroke-width:1.5;stroke-dasharray:4 5}
.plot .dots{stroke-width:8}
.plot .cloud{stroke-width:3;opacity:.55}
.plot .area{fill:currentColor;stroke:var(--card);stroke-width:1}
.x-title{margin-top:28px;text-align:center}
.legend{display:flex;flex-wrap:wrap;gap:2px 16px;margin:0 0 8px;padding:0;list-style:none;color:var(--ink);font-size:12px}
.legend i{display:inline-block;width:14px;margin-right:6px;border-top:8px solid;border-radius:2px}
.legend .dashes{border-top:2px dashed;border-radius:0;vertical-align:middle}
.multiples{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(290px,100%),1fr));gap:16px}
.multiples .plot>svg{height:170px}
.multiples figure:only-child .plot>svg{height:240px}
.timeline{display:grid;grid-template-columns:auto 1fr;gap:2px 10px;color:var(--soft);font-size:12px;line-height:16px}
.strip{width:100%;height:16px;border-radius:2px;background:var(--page);fill:currentColor;shape-rendering:crispEdges}
pre{margin:8px 0 0;padding:12px;border-radius:6px;background:var(--page);font-size:13px;white-space:pre-wrap;user-select:all}
kbd{display:inline-block;font:inherit}
@media(max-width:1100px){.many td span{display:none}}
@media(max-width:860px){.pair{grid-template-columns:1fr}.tiles{grid-template-columns:1fr 1fr}}
@media(max-width:560px){main{padding:20px 10px}h1{font-size:22px}section,.tiles>div{padding:12px}
.tiles{gap:10px}.tiles b{font-size:24px}.figures{font-size:12px}.figures td,.figures th{padding-left:8px}
.figures tr>:first-child{width:36%}
.matrix{font-size:11px}.matrix td{height:34px}.many{font-size:9px;line-height:1.2;border-spacing:0}
.many td{height:12px;border-radius:0}.many tr:first-child th{overflow:visible}.crowded tr:first-child div{display:none}}
@media print{section{break-inside:avoid}*{print-color-adjust:exact}}
)css";

}  // namespace tussock::page
