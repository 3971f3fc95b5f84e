// Each module listens on the document, so it keeps working when the page is drawn again.
import "./actions.js";
import "./grid.js";
import "./keys.js";
import "./names.js";
import "./photo.js";
import "./stranger.js";
import "./tree.js";
import { announce } from "./page.js";

announce();
