# The daily records with the element as the qualifier: as many cells as the plain load makes.
input:
  names: [station, date, element, value, mflag, qflag, sflag, time]
tables:
  - name: t
    key: [station, date]
    cells: {"d:{element}": value, "d:{element}_source": sflag, "d:{element}_time": time}
