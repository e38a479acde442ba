input:
  format: whitespace
  skip: 7
  names: [year, month, tmax, tmin, af, rain, sun, note]
  missing: ["---"]
fields:
  station: {from: "{$preamble}", match: '^\w+'}
  [year, month]: int
  [tmax, tmin, af, rain, sun]: {type: double, match: '^([-\d.]+)[*#]?$'}
  note: {optional: true}
tables: [{name: t, key: [station, year, month]}]
