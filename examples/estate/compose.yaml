# A fictional bookshop.
services:
  storefront:
    image: bookshop/storefront:4.2
    depends_on: [checkout, search]
  checkout:
    image: bookshop/checkout:2.9
    depends_on:
      payments: {condition: service_healthy}
      orders-db: {condition: service_healthy}
  payments:
    image: bookshop/payments:1.14
    depends_on: [orders-db]
  search:
    image: bookshop/search:3.0
    depends_on: [stock]
  stock:
    image: bookshop/stock:1.6
    depends_on: [stock-db]
  mailer:
    image: bookshop/mailer:0.8
  orders-db:
    image: postgres:17
  stock-db:
    image: postgres:17
