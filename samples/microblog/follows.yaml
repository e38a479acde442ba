# One follow is written to the rows of both people.
tables:
  - {name: "weibo:relation", key: "{follower}", cells: {"attends:{followee}": followee}}
  - {name: "weibo:relation", key: "{followee}", cells: {"fans:{follower}": follower}}
