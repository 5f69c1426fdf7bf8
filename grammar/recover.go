package grammar

// recover moves from a failed statement's start to where the next one seems to start, and reports whether
// there is such a place.
func (w *window) recover() bool {
	switch {
	case w.fault < 0:
		return false
	case w.tsql():
		w.recovered = true
		w.skipToLikelyStatement()
	default:
		w.skipWholeStatement()
	}
	return true
}

// skipWholeStatement passes over a Snowflake statement with any blocks in it.
func (w *window) skipWholeStatement() {
	var blocks blockTracker
	for ended := false; !ended && !w.Peek().EOF(); w.slide() {
		t := w.Next()
		ended = blocks.ends(tokenWord, t.Value, false)
	}
}

var likelyStarters = wordSet{
	"BULK", "COPY", "CREATE", "DECLARE", "INSERT", "MERGE", "PRINT", "TRUNCATE", "EXEC", "EXECUTE", "USE",
}

// skipToLikelyStatement may stop inside a block, so that the rest of a long procedure is checked too.
func (w *window) skipToLikelyStatement() {
	for w.Next(); w.Cursor() < w.fault; {
		w.Next()
	}
	for w.slide(); !w.Peek().EOF() && !w.at(";") && (!likelyStarters.has(w.Peek().Value) || !w.onNewLine()); w.slide() {
		w.Next()
	}
}

// skipBlockWord passes over a part of the block that an earlier error was in.
func (w *window) skipBlockWord() bool {
	return w.recovered &&
		(w.take("END", "TRY") || w.take("BEGIN", "CATCH") || w.take("END", "CATCH") || w.take("END") || w.take("ELSE"))
}
