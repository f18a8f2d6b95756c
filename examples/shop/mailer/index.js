export const sender = "receipts@shop.example";
