// A small engine that meets the contract, with the optional parts that the published ones lack, and faults on demand.

const next = (d) => {
  do d.current = (d.current + 1) % d.totals.length;
  while (d.dropped.includes(d.current));
};

exports.init = async (players, expansions, options, seed, creator) => ({
  totals: Array(players).fill(0), current: 0, dropped: [], log: [], names: [], said: [], settings: {},
  expansions, options, seed, creator,
});

exports.move = async (d, move, player) => {
  console.log("An engine may print.");
  if (move === "loop") for (;;);
  if (move === "junk") return 7;
  if (move === "nobody") return { ...d, current: undefined };
  if (move === "void") return { ...d, isVoid: true };
  if (!Array.isArray(move) || !move.every((number) => number === 1 || number === 2)) throw new Error("ones and twos only");
  d.isHalfTurn = move.length < 2;
  d.totals[player] += move.reduce((sum, number) => sum + number, 0);
  d.log.push({ player, move });
  d.said.push(`${d.names[player]} counts.`);
  if (!d.isHalfTurn) next(d);
  return d;
};

exports.moveAI = (d, player) => exports.move(d, d.options.lazy ? [1] : [1, 1], player);
exports.toSave = (d) => (d.isHalfTurn ? undefined : d);
exports.ended = (d) => d.totals.some((total) => total >= 6);
exports.cancelled = (d) => d.isVoid;
exports.scores = (d) => d.totals;
exports.factions = (d) => d.totals.map((_, seat) => `clan ${seat}`);
exports.currentPlayer = (d) => d.current;
exports.logLength = (d) => d.log.length;
exports.logSlice = (d, { player, start, end }) => ({ log: d.log.slice(start, end), askedBy: String(player) });
exports.messages = (d) => ({ messages: d.said, data: { ...d, said: [] } });
exports.setPlayerMetaData = (d, player, { name }) => ((d.names[player] = name), d);
exports.setPlayerSettings = (d, player, settings) => ((d.settings[player] = settings), d);
exports.playerSettings = (d, player) => d.settings[player];

exports.dropPlayer = (d, player) => {
  d.dropped.push(player);
  if (d.current === player) next(d);
  return d;
};
