# The few small words that the check of a reply knows, for each language. All languages apply at once, so a word
# is left out where it means something else in another: Spanish "once" and Italian "due" aren't numbers here.
# A reply in a language that isn't listed is checked by its names, digits, arrows and layout alone.
#
# numbers     2 to 12, then whatever else is given with its value. `_` holds a place
# months      January to December. `/` separates spellings, here and in `numbers` and `units`
# units       minute, hour, day, week, month, year
# scales      thousand, million, billion
#
# The rest are lists of words and phrases, which the check asks for by these names:
# and         joins the last two items of a list
# not         makes a clause say something other than that its names belong together
# some, top, only, each     say that a list is a sample, the head of a ranking, all there is, or shares one figure
# about       says that a figure is rough
# worked, times             say that a figure was worked out from others
# direct, indirect, via, depends, calls   say how two things are joined. `depends` runs from a dependant to its need
# most, least, more, less, than, second   compare. Those also in `size` or `time` need no field's name after them
# up, down    say which way a figure moved
# the, it, who, which, is, of, to, one, blank  are too common to be names

en:
  numbers: two three four five six seven eight nine ten eleven twelve/dozen thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty=30 forty=40 fifty=50 sixty=60 seventy=70 eighty=80 ninety=90
  months: january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sep/sept
    october/oct november/nov december/dec
  units: minute/minutes/min/mins hour/hours/h/hr/hrs day/days/d week/weeks month/months year/years
  scales: thousand/k million/m/mn billion/bn
  and: [and, or, plus, nor]
  not: ["no", not, never, none, nobody, nothing, neither, without, cannot, except, unlike, rather, instead, than,
    besides, versus, vs, but, whereas, while, if, unless, whether, n't, "false"]
  some: [including, include, includes, such, like, e.g, example, examples, among, others, other, more, rest, etc,
    notably, especially, particularly, few, some, sample, mainly, mostly]
  second: [second, third, fourth, fifth, next, then, also]
  one: [one]
  only: [only, solely]
  each: [each, apiece, both]
  worked: [together, combined, total, sum, altogether, overall, average, mean, difference, between, apart, gap, ahead,
    behind, by, other, others, rest, remaining, remainder, further, another, plus, times, separate, separates, leaves,
    before, after, earlier, later, above, below, within]
  blank: [unassigned, unowned, unknown, missing, empty, tbd, unspecified, vacant]
  top: [top, first, last, next, these, those]
  of: [of, from, in, "on", at, for, with, by]
  about: [about, around, roughly, approximately, nearly, almost, over, under, some, least, close]
  to: [to, out, then, does]
  it: [it, its, they, them, their, she, he, which, that, this, these, those]
  who: [who]
  which: [which]
  the: [the, a, an, its, their, both]
  direct: [direct, directly]
  indirect: [indirect, indirectly, transitive, transitively]
  via: [via, through]
  calls: [calls, call]
  depends: [depends on, depend on, dependent on, dependant on, relies on, rely on, needs, need, calls, uses,
    use, requires]
  most: [most, highest, largest, biggest, longest, newest, latest]
  least: [fewest, least, lowest, smallest, shortest, oldest, earliest]
  time: [newest, latest, oldest, earliest]
  is: [is, was, are, were]
  times: [times, x]
  more: [more, higher, larger, longer, bigger, ahead]
  less: [fewer, less, lower, smaller, shorter]
  size: [highest, largest, biggest, longest, lowest, smallest, shortest, higher, larger, longer, lower, smaller,
    shorter]
  than: [than, ahead of]
  up: [up, grew, rose, increased, increase, growth, risen, grown]
  down: [down, fell, dropped, decreased, decrease, drop, declined, fallen]
de:
  numbers: zwei drei vier fünf sechs sieben acht neun zehn elf zwölf
  months: januar februar märz april mai juni juli august september oktober/okt november dezember/dez
  units: minuten stunde/stunden/std tage/tagen woche/wochen monat/monate/monaten jahr/jahre/jahren
  scales: tausend/tsd millionen/mio milliarde/milliarden/mrd
  and: [und, oder, sowie]
  not: [nicht, kein, keine, keinen, keiner, niemand, niemanden, nichts, nein, ohne, ausser, statt, als, aber, während]
  some: [darunter, etwa, z.b, beispielsweise, u.a, anderem, andere, weitere, einige]
  the: [der, die, das, den, dem]
  direct: [direkt, direkte, direkten]
  indirect: [indirekt, indirekte, indirekten]
  via: [über]
  each: [je, jeweils]
  worked: [zusammen, insgesamt, mehr, weniger, weitere, übrigen, anderen, unterschied, um]
  top: [ersten, letzten]
  about: [etwa, rund, fast, knapp, über, ca, gut]
  depends: [hängt von, hängen von, braucht, benötigt, nutzt]
  most: [meisten, größte, längste, höchste]
  least: [wenigsten, kleinste, kürzeste]
  up: [stieg, stiegen, anstieg]
  down: [sank, sanken, fiel, rückgang]
fr:
  numbers: deux trois quatre cinq six sept huit neuf dix onze douze
  months: janvier février mars avril mai juin juillet août septembre octobre novembre décembre
  units: minutes heure/heures jour/jours semaine/semaines mois ans/année/années
  scales: mille millions milliard/milliards
  and: [et, ou]
  not: [pas, aucun, aucune, rien, non, sans, sauf, tandis]
  some: [dont, notamment, exemple, parmi, autres, quelques]
  the: [le, la, les]
  direct: [directe, directs, directes, directement]
  indirect: [indirecte, indirects, indirectes, indirectement]
  each: [chacun, chacune]
  worked: [ensemble, autres, plus, moins, écart, différence, restants]
  top: [premiers, derniers]
  about: [environ, près, presque, plus]
  depends: [dépend de, dépendent de, utilise]
  up: [hausse, augmenté]
  down: [baisse, baissé, chuté]
es:
  numbers: _ tres cuatro cinco seis siete ocho nueve diez _ doce
  months: enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
  units: minuto/minutos hora/horas día/días semana/semanas mes/meses año/años
  scales: mil millón/millones _
  and: ["y", e, o]
  not: [ningún, ninguno, ninguna, nadie, nada, sin, salvo, pero, mientras]
  some: [incluidos, incluyendo, como, ejemplo, entre, otros, otras, algunos]
  the: [el, los, las]
  direct: [directo, directa, directos, directas, directamente]
  indirect: [indirecto, indirecta, indirectos, indirectas, indirectamente]
  via: [través]
  each: [cada]
  top: [primeros, primeras, últimos, primeiros, primi]
  worked: [juntos, juntas, suman, entre, más, menos, otros, otras, restantes, diferencia, mais, outros, diferença]
  about: [unos, unas, casi, cerca, aproximadamente, más]
  depends: [depende de, dependen de, necesita, usa]
  up: [subió, aumentó, creció]
  down: [bajó, cayó]
pt:
  numbers: dois/duas três quatro cinco seis sete oito nove dez onze doze
  months: janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
  units: _ _ dia/dias _ mês ano/anos
  scales: _ milhão/milhões bilhão/bilhões
  not: [não, nenhum, nenhuma, ninguém, sem, exceto, mas, enquanto]
  some: [incluindo, exemplo, outros, outras, alguns]
  the: [os]
  direct: [direto, direta, diretos, diretas, diretamente]
  indirect: [indireto, indireta, indiretos, indiretas, indiretamente]
  via: [através]
  depends: [depende do, depende da, dependem de, dependem do, dependem da]
it:
  numbers: _ tre quattro cinque _ sette _ nove dieci undici dodici
  months: gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
  units: minuti ora/ore giorno/giorni settimana/settimane mese/mesi anno/anni
  scales: mila milione/milioni miliardo/miliardi
  and: [ed]
  not: [nessuno, nessun, nessuna, niente, senza, tranne, ma, mentre]
  some: [cui, inclusi, esempio, altri, altre, alcuni]
  the: [il, lo, gli]
  direct: [diretto, diretta, diretti, dirette, direttamente]
  indirect: [indiretto, indiretta, indiretti, indirette, indirettamente]
  via: [tramite, attraverso]
  each: [ciascuno, ciascuna]
  worked: [insieme, totale, più, meno, altri, altre, differenza]
  about: [circa, quasi, oltre]
  depends: [dipende da, dipendono da]
nl:
  numbers: twee drie vier vijf zes zeven acht negen tien elf twaalf
  months: januari februari maart april mei juni juli augustus september oktober november december
  units: minuut uur/uren dagen weken maand/maanden jaar/jaren
  scales: duizend miljoen miljard
  and: [en]
  not: [niet, geen, niets, zonder, behalve, maar, terwijl]
  some: [waaronder, zoals, bijvoorbeeld]
  the: [het]
  direct: [rechtstreeks]
  worked: [samen, totaal, meer, minder, andere, verschil]
  depends: [afhankelijk van]
ru:
  numbers: два/две три четыре пять шесть семь восемь девять десять одиннадцать двенадцать
  months: января февраля марта апреля мая июня июля августа сентября октября ноября декабря
  units: минут/минуты час/часа/часов день/дня/дней недели/недель месяца/месяцев года/лет
  scales: тыс млн млрд
  and: [и, или]
  not: [не, нет, никто, без, кроме, но, чем]
  some: [включая, например, числе, другие]
  direct: [напрямую]
  indirect: [косвенно]
  via: [через]
  worked: [вместе, всего, больше, меньше, ещё, еще, разница, остальные]
  about: [около, примерно, почти, более]
  depends: [зависит от, зависят от]
zh:
  units: 分钟 小时 天 周 个月 _
  scales: 千 _ _ 万=10000 亿=100000000
  and: [和, 与, 及, 以及, 或]
  not: [不, 没, 无, 未, 除, 但, 比]
  some: [包括, 例如, 等, 其中, 其他]
  direct: [直接]
  indirect: [间接]
  each: [各]
  worked: [差, 多, 少, 合计, 合計, 其余, 其他, 另, 残り, 他]
  top: [前]
  about: [约, 約, 近, 多, 左右, 以上]
  depends: [依赖]
ja:
  units: 分 時間 日 週間 か月 _
  scales: _ _ _ 億=100000000
  and: [と, および]
  not: [ない, ません, 以外, より]
  some: [など, 含む, 他, うち]
  indirect: [間接]
