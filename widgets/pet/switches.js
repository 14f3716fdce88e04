/** A person's switches, kept in the browser and shared by all their pets. */

import { recall } from "../shared/storage.js";

/** @typedef {"focus" | "aloud" | "notify" | "float"} Switch */

/** @param {Switch} name */
export const isOn = (name) => recall(`pet.${name}`) === "true";
