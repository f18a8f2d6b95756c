# The few small words that the reply check knows, for each language. All languages apply at once, so a word
# is left out where it means something else in another: Spanish "once" and Italian "due" aren't numbers here.
# A reply in a language that isn't listed is checked by its names, digits, arrows and layout alone.
#
# numbers     2 to 12, then whatever else is given with its value. `_` holds a place
# months      January to December. `/` separates spellings, here and in `numbers` and `units`
# units       minute, hour, day, week, month, year
# scales      thousand, million, billion
# and         joins the last two items of a list
# not         makes a clause say something other than that its names belong together
# some        says that a list is partial, or stands for its rest
# one         is too common a word to check as a number, but ends what another number counts
# the         may stand before a name
# direct, indirect, via, depends   say how two things are joined. `depends` runs from a dependant to its need
# most, least, more, less, than     compare. Those also in `size` need no field's name after them
# up, down    say which way a figure moved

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
    notably, especially, particularly, few, some, sample, top, first, mainly, mostly, second, third, next, then, total, average, all, both]
  one: [one]
  the: [the, a, an, its, their, both]
  direct: [direct, directly]
  indirect: [indirect, indirectly, transitive, transitively]
  via: [via, through]
  depends: [depends on, depend on, dependent on, dependant on, relies on, rely on, needs, need, calls, uses,
    use, requires]
  most: [most, highest, largest, biggest, longest]
  least: [fewest, least, lowest, smallest, shortest]
  more: [more, higher, larger, longer]
  less: [fewer, less, lower, smaller, shorter]
  size: [highest, largest, biggest, longest, lowest, smallest, shortest, higher, larger, longer, lower, smaller,
    shorter]
  than: [than]
  up: [up, grew, rose, increased, increase, growth, risen, grown]
  down: [down, fell, dropped, decreased, decrease, drop, declined, fallen]
de:
  numbers: zwei drei vier fünf sechs sieben acht neun zehn elf zwölf
  months: januar februar märz april mai juni juli august september oktober/okt november dezember/dez
  units: minuten stunde/stunden/std tage/tagen woche/wochen monat/monate/monaten jahr/jahre/jahren
  scales: tausend/tsd millionen/mio milliarde/milliarden/mrd
  and: [und, oder, sowie]
  not: [nicht, kein, keine, keinen, keiner, niemand, niemanden, nichts, nein, ohne, ausser, statt, als, aber, während]
  some: [darunter, etwa, z.b, beispielsweise, u.a, anderem, andere, weitere, einige, insgesamt, ersten]
  the: [der, die, das, den, dem]
  direct: [direkt, direkte, direkten]
  indirect: [indirekt, indirekte, indirekten]
  via: [über]
  depends: [hängt von, hängen von, braucht, benötigt, nutzt]
  most: [meisten]
  least: [wenigsten]
  up: [stieg, stiegen, anstieg]
  down: [sank, sanken, fiel, rückgang]
fr:
  numbers: deux trois quatre cinq six sept huit neuf dix onze douze
  months: janvier février mars avril mai juin juillet août septembre octobre novembre décembre
  units: minutes heure/heures jour/jours semaine/semaines mois ans/année/années
  scales: mille millions milliard/milliards
  and: [et, ou]
  not: [pas, aucun, aucune, rien, non, sans, sauf, mais, tandis]
  some: [dont, notamment, exemple, parmi, autres, quelques, premiers]
  the: [le, la, les]
  direct: [directe, directs, directes, directement]
  indirect: [indirecte, indirects, indirectes, indirectement]
  via: []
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
  some: [incluidos, incluyendo, como, ejemplo, entre, otros, otras, algunos, más, primeros]
  the: [el, los, las]
  direct: [directo, directa, directos, directas, directamente]
  indirect: [indirecto, indirecta, indirectos, indirectas, indirectamente]
  via: [través]
  depends: [depende de, dependen de, necesita, usa]
  up: [subió, aumentó, creció]
  down: [bajó, cayó]
pt:
  numbers: dois/duas três quatro cinco seis sete oito nove dez onze doze
  months: janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
  units: _ _ dia/dias _ mês ano/anos
  scales: _ milhão/milhões bilhão/bilhões
  not: [não, nenhum, nenhuma, ninguém, sem, exceto, mas, enquanto]
  some: [incluindo, exemplo, outros, outras, alguns, primeiros]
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
  some: [cui, inclusi, esempio, altri, altre, alcuni, primi]
  the: [il, lo, gli]
  direct: [diretto, diretta, diretti, dirette, direttamente]
  indirect: [indiretto, indiretta, indiretti, indirette, indirettamente]
  via: [tramite, attraverso]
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
  depends: [зависит от, зависят от]
zh:
  units: 分钟 小时 天 周 个月 _
  scales: 千 _ _ 万=10000 亿=100000000
  and: [和, 与, 及, 以及, 或]
  not: [不, 没, 无, 未, 除, 但, 比]
  some: [包括, 例如, 等, 其中, 其他]
  direct: [直接]
  indirect: [间接]
  depends: [依赖]
ja:
  units: 分 時間 日 週間 か月 _
  scales: _ _ _ 億=100000000
  and: [と, および]
  not: [ない, ません, 以外, より]
  some: [など, 含む, 他, うち]
  indirect: [間接]
