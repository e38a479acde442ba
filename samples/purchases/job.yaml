fields:
  quantity: int
  price: decimal
  total: {column: price, type: decimal, scale: quantity}
tables:
  - name: purchases
    key: "{customer}-{activity}-{product}"
    cells: [quantity, price, total]
    indexes:
      - {name: purchases_by_activity, key: "{activity}-{customer}-{product}"}
