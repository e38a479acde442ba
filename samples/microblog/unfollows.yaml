# Delete markers for both sides of the relation, and for the followee's posts in the inbox.
tables:
  - {name: "weibo:relation", key: "{follower}", delete: column, cells: ["attends:{followee}"]}
  - {name: "weibo:relation", key: "{followee}", delete: column, cells: ["fans:{follower}"]}
  - {name: "weibo:inbox", key: "{follower}", delete: column, cells: ["info:{followee}"]}
