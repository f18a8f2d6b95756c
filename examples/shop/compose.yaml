services:
  web:
    build: web
    labels: {tier: "1"}
  checkout:
    build: checkout
    labels: {tier: "1"}
    environment:
      PAYMENTS_URL: http://payments:8080
  cart:
    build: cart
  payments:
    build: payments
    depends_on: [postgres]
  mailer:
    build: mailer
  redis:
    image: redis:7
  postgres:
    image: postgres:17
