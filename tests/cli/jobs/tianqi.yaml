input: {encoding: gbk}
fields:
  日期: {type: timestamp, match: '^\S+'}
  [最高温度, 最低温度]: {type: int, match: '^(.*)°$'}
tables: [{name: t, key: [城市, 日期]}]
