# The few small words that the check of a reply knows, for each language. All languages apply at once, so a word
# is left out where it means something else in another: Spanish "once" and Italian "due" aren't numbers here.
# A reply in a language that isn't listed is checked by its names, digits, arrows and layout alone.
#
# numbers     2 to 12, then whatever else is given with its value. `_` holds a place
# places      first to tenth
# shares      a half to a sixth
# months      January to December. `/` separates spellings, here and in `numbers` and `units`
# units       minute, hour, day, week, month, year
# scales      thousand, million, billion
#
# The rest are lists of words and phrases, which the check asks for by these names. `*` allows an ending.
# and         joins the last two items of a list
# not         makes a clause say something other than that its names belong together
# some, top, only, each     say that a list is a sample, the head of a ranking, all there is, or shares one figure
# about       says that a figure is rough
# worked, times             say that a figure was worked out from others
# direct, indirect, via, depends, calls   say how two things are joined. `depends` runs from a dependant to its need
# over, under, bound        make a figure a limit. `out of` leads from a part to its whole
# most, least, more, less, equal, twice, tie   compare. `than` or `rival` leads to the other side
# size, long, time, far     say what is compared, with no field's name after them. `small` turns the sense round
# second, among, apart, except, ratio, if, maybe   make a comparison one that the rows can't settle
# none, spared, hit         deny a hop, or say whether a failure reaches something
# all, order                say more than matching can confirm
# up, down    say which way a figure moved
# the, it, who, which, of, from, to, one, blank, but, hop, still, and the verbs is, are, was, has, will   are no names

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
  is: [is, was, are, were]
  times: [times, x]
  up: [up, grew, rose, increased, increase, growth, risen, grown]
  down: [down, fell, dropped, decreased, decrease, drop, declined, fallen]
  places: first/leads second third fourth fifth sixth seventh eighth ninth tenth
  most: [most, highest, largest, biggest, greatest, longest, busiest, newest, latest, farthest, furthest, deepest]
  least: [fewest, least, lowest, smallest, shortest, oldest, earliest, soonest, nearest, closest]
  more: [more, higher, larger, greater, longer, bigger, busier, newer, later, farther, ahead of]
  less: [fewer, less, lower, smaller, shorter, older, earlier, sooner, nearer, closer]
  size: [highest, largest, biggest, greatest, longest, busiest, lowest, smallest, shortest, higher, larger, greater,
    longer, bigger, busier, lower, smaller, shorter, frequent, common]
  time: [newest, latest, oldest, earliest, soonest, newer, later, older, earlier, sooner, recent, recently]
  far: [farthest, furthest, deepest, nearest, closest, farther, nearer, closer, distant]
  tie: [tie, ties, tied, level with, jointly]
  bound: [at least, at most, no longer, any more, at the latest, at the earliest, in all]
  among: [among, amongst, one of]
  maybe: [may, might, could, would, should, probably, perhaps]
  but: [but, while, whereas]
  are: [are, were]
  than: [than, ahead of]
  equal: [as many, as much, as long, as large, as big, as high]
  rival: [than, ahead of, as]
  shares: half third quarter fifth sixth
  over: [over, above, more than, at least]
  under: [under, below, nearly, almost, less than, fewer than]
  all: [all, every, everything, everyone, always, both]
  still: [still, now, currently, marked, either]
  will: [do, does, wo, won, t, be, doesn, don, isn, aren, will not, will be, will keep, will stay, will still, will
    continue, would be, would keep, would not]
  if: [if, unless, whether, provided, assuming]
  spared: [unaffected, safe, fine, spared, untouched, survives, survive, keep working, keeps working, keep running,
    keeps running, stay up, stays up, continue to work, continues to work]
  hit: [affected, impacted, hit, break, fail, at risk]
  twice: [twice]
  long: [longest, longer, shortest, shorter]
  hop: [hop, hops]
  none: [nobody, nothing, no one]
  order: [last, before, after, behind, top, worst, hardest]
  out of: [of]
  apart: [after, behind, ignoring, other, otherwise, if, remaining]
  ratio: [share, rate, ratio, percentage, proportion, per, relative, relatively, average]
  except: [except, all but, apart from, other than, besides, excluding]
  has: [has, have, had]
  was: [was, were]
  from: [from, between]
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
  depends: [hängt von, hängen von, braucht, benötigt, nutzt, abhängig von]
  up: [stieg, stiegen, anstieg]
  down: [sank, sanken, fiel, rückgang]
  places: _ zweite/zweiter/zweiten dritte/dritter/dritten vierte/vierter/vierten fünfte/fünfter/fünften
  most: [meiste*, grösst*, längst*, höchst*, häufigst*, neuest*, jüngst*, weitesten]
  least: [wenigste*, kleinst*, kürzest*, niedrigst*, ältest*, frühest*]
  more: [mehr, grösser*, länger*, höher*]
  less: [weniger, kleiner, kürzer*, niedriger*]
  size: [grösst*, längst*, höchst*, häufigst*, kleinst*, kürzest*, niedrigst*, grösser*, kleiner, höher*, niedriger*,
    länger*, kürzer*]
  time: [neuest*, jüngst*, ältest*, frühest*]
  far: [weitesten, entfernt]
  tie: [gleichauf, platz teilen, gleichstand]
  among: [unter, davon, einer der, eine der]
  of: [von, in, bei, mit, für]
  but: [aber, während]
  is: [ist, sind, war]
  rival: [als]
  shares: hälfte drittel viertel
  over: [über, mehr als]
  all: [alle, allen, jeder, jedes, beide]
  hit: [betroffen]
  spared: [unberührt]
  if: [wenn, falls]
  long: [längst*, länger*, kürzest*, kürzer*]
  hop: [sprünge, sprüngen]
  only: [nur]
  under: [unter, weniger als, fast, knapp]
  out of: [von]
  apart: [nach, hinter]
  ratio: [anteil, quote, pro]
  except: [ausser, bis auf]
  has: [hat, haben]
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
  places: _ deuxième troisième quatrième cinquième
  most: [le plus, la plus, les plus]
  least: [le moins, la moins, les moins]
  more: [plus]
  less: [moins]
  size: [grand*, gros*, longue*, long, longs, élevé*, haut*, fréquent*]
  small: [petit*, court*, bas, basse, faible*, ancien*, proche*]
  time: [récent*, ancien*]
  far: [éloigné*, proche*]
  tie: [égalité, ex æquo, ex aequo]
  among: [parmi, un des, une des]
  bound: [au moins, au plus, de plus, en plus]
  of: [de, du, des, dans, avec]
  is: [est, sont]
  rival: [que, qu]
  shares: moitié _ quart
  all: [tous, toutes]
  hit: [touché*, affecté*]
  if: [si]
  long: [long, longs, longue*, court*]
  hop: [saut, sauts]
  only: [seul, seule, seuls, seules, seulement]
  over: [plus de]
  under: [moins de, presque]
  out of: [des, sur]
  apart: [après, derrière]
  ratio: [taux, part, moyenne]
  except: [sauf, hormis]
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
  places: _ segundo/segunda tercero/tercer/tercera cuarto/cuarta quinto/quinta
  most: [más, mayor]
  least: [menos, menor]
  more: [más, mayor]
  less: [menos, menor]
  size: [mayor, menor, larg*, alto, alta, frecuente*]
  small: [pequeñ*, corto, corta, bajo, baja, antigu*, cercan*]
  time: [reciente*, antigu*]
  far: [lejan*, cercan*]
  tie: [empat*, empatados, empatadas]
  among: [entre, uno de, una de]
  bound: [al menos]
  is: [es, son]
  shares: mitad tercio
  all: [todos, todas, ambos, ambas]
  hit: [afectad*]
  of: [del]
  long: [larg*, corto, corta]
  hop: [saltos]
  only: [solo, sólo, solamente]
  over: [más de]
  under: [menos de, casi]
  out of: [de]
  apart: [después, tras]
  ratio: [tasa, proporción, porcentaje, media]
  except: [salvo, excepto]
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
  places: _ _ terceiro/terceira quarto/quarta
  most: [mais, maior]
  more: [mais, maior]
  size: [maior, longo, longa, frequente*]
  small: [curto, curta, pequen*, baix*, antigo, antiga]
  time: [recente*, antigo, antiga]
  bound: [pelo menos]
  is: [é, são]
  shares: metade terço
  of: [dos, das]
  hit: [afetad*]
  long: [longo, longa, curto, curta]
  only: [só, apenas]
  over: [mais de]
  except: [exceto]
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
  places: _ _ terzo/terza
  most: [più, maggior*]
  least: [meno]
  more: [più]
  less: [meno]
  size: [maggior*, lungo, lunga]
  small: [breve, piccol*, basso, bassa]
  tie: [pari merito, parità]
  among: [tra, fra, uno dei]
  is: [è, sono]
  shares: metà
  all: [tutti, tutte]
  of: [di, dei, delle, della]
  rival: [di]
  hit: [colpit*]
  long: [lungo, lunga, breve]
  hop: [salti]
  over: [più di, più della, oltre]
  under: [meno di, meno della]
  out of: [dei, delle, su]
  except: [tranne]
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
  places: _ tweede derde vierde vijfde
  most: [meeste, grootste, langste, hoogste]
  least: [minste, kleinste, kortste, laagste]
  more: [meer]
  less: [minder]
  size: [grootste, langste, hoogste, kleinste, kortste, laagste]
  rival: [dan]
  shares: helft
  long: [langste, kortste]
  only: [alleen]
  except: [behalve]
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
  most: [самый, самая, самое, самые, больше всего, больше всех, наибольш*]
  least: [меньше всего, меньше всех, наименьш*]
  more: [больше]
  less: [меньше]
  size: [длинн*, больш*, крупн*, высок*]
  small: [коротк*, маленьк*, низк*]
  among: [среди, один из]
  tie: [поровну]
  rival: [чем]
  all: [все]
  if: [если]
  long: [длинн*, коротк*]
  only: [только]
  out of: [из]
  except: [кроме]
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
  most: [最多, 最大, 最长, 最高, 最長]
  least: [最少, 最小, 最短, 最低]
  size: [最多, 最大, 最长, 最高, 最長, 最少, 最小, 最短, 最低]
  tie: [并列]
  all: [都, 所有, 全部]
  long: [最长, 最長, 最短]
  only: [只, 仅]
ja:
  units: 分 時間 日 週間 か月 _
  scales: _ _ _ 億=100000000
  and: [と, および]
  not: [ない, ません, 以外, より]
  some: [など, 含む, 他, うち]
  indirect: [間接]
  most: [最も多]
  least: [最も少]
  size: [最も多, 最も少]
  tie: [同数, 同率]
  only: [のみ, だけ]
