// Imported together, so that every test is declared before the first one ends.
import '../live/topics/progress.mjs';
import '../live/topics/diagnosis.mjs';
import '../live/topics/tokens.mjs';
import '../live/topics/cookies.mjs';
import '../live/topics/floods.mjs';
