# ratings.csv as MovieLens lays it out.
fields:
  uid:    {column: userId, type: int}
  movie:  {column: movieId, type: int}
  rating: float
  time:   {column: timestamp, type: timestamp, format: epoch_seconds}
tables:
  - name: ratings
    key: [movie, time, uid]              # two people can rate a movie in the same second
    cells: [rating]
    indexes:
      - {name: ratings_by_user, key: "{uid}_{time|millis}"}
