package main

import "os"

const cartURL = "http://cart:7070"

var paymentsURL = os.Getenv("PAYMENTS_URL")

// The platform supplies this address when it deploys, so no file here holds it.
var receiptsURL = os.Getenv("RECEIPTS_URL")
