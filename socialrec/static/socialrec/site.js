// What every page does about its forms and in-page requests.

import "./choices.js";
import "./failures.js";
import "./submitting.js";
