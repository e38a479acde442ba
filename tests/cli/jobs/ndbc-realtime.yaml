input: {format: whitespace, missing: [MM]}
fields: {time: {from: "{YY}-{MM}-{DD} {hh}:{mm}", type: timestamp}}
repeat: {for: element, columns: '\w{3,}', fields: {value: double}}
tables: [{name: t, key: [time], cells: {"{element}": value}}]
