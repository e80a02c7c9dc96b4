// The English verbs that games use, for putting a decision's name into a sentence.

const IRREGULAR = Object.fromEntries(
  `bet:bet bid:bid break:broke bring:brought build:built buy:bought cast:cast catch:caught choose:chose cut:cut deal:dealt dig:dug
  draw:drew drive:drove eat:ate fall:fell feed:fed fight:fought find:found flee:fled fly:flew get:got give:gave go:went grow:grew
  hide:hid hit:hit hold:held keep:kept lay:laid lead:led leave:left lose:lost make:made pay:paid put:put ride:rode run:ran see:saw
  sell:sold send:sent set:set shoot:shot sow:sowed spend:spent split:split stand:stood steal:stole stick:stuck strike:struck
  take:took throw:threw win:won withdraw:withdrew drop:dropped flip:flipped grab:grabbed rob:robbed scrap:scrapped skip:skipped stop:stopped
  swap:swapped tap:tapped`
    .split(/\s+/)
    .map((pair) => pair.split(":")),
);
const REGULAR = new Set(
  `accept accuse acquire activate add advance aim ask attack bank block bluff burn call capture challenge check claim clear climb collect
  complete convert craft declare defend deliver deploy destroy discard donate double draft end enter escape exchange explore finish fold follow gain
  gather guess harvest heal hire invest join jump knock launch load look meld move name offer open pass peek pick plant play
  produce promote pull pump purchase push raise react reach recruit refuse remove repair reroll reserve rest retreat return reveal roll
  sacrifice sail save score search shuffle stay summon target tie trade trash upgrade use visit vote wait walk`.split(/\s+/),
);

export const isVerb = (word) => Object.hasOwn(IRREGULAR, word) || REGULAR.has(word);

export const pastOf = (verb) => (Object.hasOwn(IRREGULAR, verb) ? IRREGULAR[verb] : `${verb.replace(/e$/, "")}ed`);

/** Return the verb of which a word such as "takes" is the third person, if it is one. */
export const verbOf = (word) => [word.replace(/s$/, ""), word.replace(/es$/, "")].find((stem) => stem !== word && isVerb(stem));
