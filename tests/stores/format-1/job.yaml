fields: {born: {type: timestamp}, score: {type: int}}
tables:
  - name: people
    key: [id]
    cells: {"d:city": city, "d:born": born, "x:score": score}
    families: {x: {versions: 3, compression: zstd}}
    splits: [m]
    indexes: [{name: by_city, key: [city], include: [score]}]
  - {name: "log:scores", key: "{id}_{born|date:%Y}", cells: {"d:{city}": score}}
