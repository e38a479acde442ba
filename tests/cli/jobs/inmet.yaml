input: {encoding: latin1}
fields:
  station: {preamble: CODIGO (WMO)}
  latitude: {preamble: LATITUDE, type: double}
  time: {from: "{Data} {Hora UTC}", type: timestamp}
repeat: {for: element, columns: '.+\(.+', fields: {value: double}}
tables:
  - {name: t, key: [station, time], cells: [latitude]}
  - {name: t, key: [station, time], cells: {"{element}": value}}
