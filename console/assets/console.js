// Everything works without these scripts.
import { keepDrafts } from "./drafts.js";
import { follow } from "./follow.js";

const main = document.querySelector("main");
follow(main);
keepDrafts(main);
