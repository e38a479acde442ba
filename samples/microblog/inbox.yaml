# A column for each followee, whose versions are the keys of their two newest posts.
fields:
  ts: long
tables:
  - name: weibo:inbox
    key: "{follower}"
    timestamp: ts
    cells: {"info:{followee}": "{followee}_{ts}"}
    families: {info: {versions: 2}}
