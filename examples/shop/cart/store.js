import { createClient } from "redis";

export const store = createClient({ url: "redis://redis:6379" });
