fields:
  ts: long                               # epoch milliseconds
tables:
  - {name: "weibo:content", key: "{uid}_{ts}", cells: {"info:content": content}}
