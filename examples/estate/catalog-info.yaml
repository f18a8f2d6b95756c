# A fictional bookshop.
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: storefront
  labels: {tier: "1"}
spec:
  type: service
  lifecycle: production
  owner: shop
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: search
  labels: {tier: "2"}
spec:
  type: service
  lifecycle: production
  owner: shop
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: checkout
  labels: {tier: "1"}
spec:
  type: service
  lifecycle: production
  owner: orders
  consumesApis: [payments-api]
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: payments
  labels: {tier: "1"}
spec:
  type: service
  lifecycle: production
  owner: orders
  providesApis: [payments-api]
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: mailer
  labels: {tier: "3"}
spec:
  type: service
  lifecycle: production
  owner: orders
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: orders-db
  labels: {tier: "1"}
spec:
  type: database
  lifecycle: production
  owner: orders
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: stock
  labels: {tier: "2"}
spec:
  type: service
  lifecycle: production
  owner: warehouse
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: stock-db
  labels: {tier: "2"}
spec:
  type: database
  lifecycle: production
  owner: warehouse
---
apiVersion: backstage.io/v1alpha1
kind: API
metadata:
  name: payments-api
spec:
  type: openapi
  lifecycle: production
  owner: orders
  definition: Charges and refunds.
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: shop
spec:
  type: team
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: orders
spec:
  type: team
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: warehouse
spec:
  type: team
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: ines
spec:
  profile: {displayName: Inês Carvalho, email: ines@bookshop.example}
  memberOf: [shop]
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: tomas
spec:
  profile: {displayName: Tomas Reyk, email: tomas@bookshop.example}
  memberOf: [orders]
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: mei
spec:
  profile: {displayName: Mei Okafor, email: mei@bookshop.example}
  memberOf: [orders]
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: ravi
spec:
  profile: {displayName: Ravi Lindqvist, email: ravi@bookshop.example}
  memberOf: [warehouse]
