input: {names: [name, value]}
fields: {value: double}
duplicates: last
tables: [{name: t, key: [name]}]
