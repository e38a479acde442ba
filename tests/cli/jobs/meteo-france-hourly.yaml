fields: {DATE: {type: timestamp, format: "%Y%m%d%H"}}
repeat: {for: element, columns: '^(?!POSTE$|DATE$).+', fields: {value: double}}
tables: [{name: t, key: [POSTE, DATE], cells: {"{element}": value}}]
