// Random programs and edits, in no engine's terms. A label that starts with `g` is guarded by its address.

export const guardsFor = (type: string) => `rules:
  - { resource: ${type}, change: tags.mark, then: replace }
  - { resource: ${type}, if: 'old.tags.side == "guarded"', then: deny }
  - { address: ["g*", "*.g*"], then: deny }
`;

const MOST_RESOURCES = 10;

/** Labels are never used twice, and all have one length, so that none is the start of another. */
export function editor(dice) {
  let serial = 100;
  const newLabel = () => `${dice.percent(15) ? "g" : "r"}${serial++}`;
  const change = (program, fields) => {
    const one = dice.pick(program);
    return program.map((each) => (each === one ? { ...each, ...fields(each) } : each));
  };
  const add = (program) => {
    const label = newLabel();
    const parent = program.length > 0 && dice.percent(30) ? dice.pick(program).name : undefined;
    const side = dice.percent(15) ? "guarded" : "open";
    return [
      ...program,
      { label, name: `n${label}`, side, zone: "a", mark: 0, note: 0, parent, createFirst: dice.percent(30) },
    ];
  };
  const EDITS = [
    add,
    add,
    (program) => program.toSpliced(program.indexOf(dice.pick(program)), 1),
    (program) => change(program, ({ zone }) => ({ zone: zone === "a" ? "b" : "a" })),
    (program) => change(program, ({ mark }) => ({ mark: mark + 1 })),
    (program) => change(program, ({ note }) => ({ note: note + 1 })),
    (program) => change(program, ({ createFirst }) => ({ createFirst: !createFirst })),
    (program) => change(program, () => ({ label: newLabel(), movedFrom: undefined })),
    (program) => change(program, ({ label, movedFrom }) => ({ label: newLabel(), movedFrom: movedFrom ?? label })),
  ];
  return (program) =>
    (program.length === 0 ? add : dice.pick(EDITS.slice(program.length < MOST_RESOURCES ? 0 : 2)))(program);
}

export const tagsOf = ({ side, mark, note }) => ({ side, mark: String(mark), note: String(note) });
