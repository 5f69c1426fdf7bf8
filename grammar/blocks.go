package grammar

import "github.com/alecthomas/participle/v2/lexer"

// blockTracker follows BEGIN, CASE and END from token to token, to tell
// a semicolon that ends a whole statement from one inside a block.
type blockTracker struct {
	// open holds the word that opened each block.
	open []string
	// previous is the last token, where that was a semicolon or a short word.
	previous string
	// undecided is a BEGIN or END whose meaning depends on the token after it.
	undecided string
	started   bool
}

const longestBlockWord = len("TRANSACTION")

var beforeBlock = wordSet{";", "AS", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT"}

// ends takes the next token, and reports whether it ends the statement.
func (b *blockTracker) ends(kind lexer.TokenType, token string, tsql bool) bool {
	word := ""
	if token == ";" || token == ":=" || kind == tokenWord && len(token) <= longestBlockWord {
		word = token
	}
	if len(b.open) == 0 && b.undecided == "" && !isSpelled(word, "BEGIN") && !isSpelled(word, "DECLARE") {
		b.previous, b.started = word, true
		return word == ";"
	}
	word, b.previous = upperASCII(word), upperASCII(b.previous)
	b.decide(word, tsql)
	switch word {
	case "BEGIN":
		if tsql || !b.started || beforeBlock.has(b.previous) {
			b.undecided = word
		}
	case "DECLARE":
		if !tsql && (!b.started || beforeBlock.has(b.previous)) {
			b.open = append(b.open, word)
		}
	case "CASE":
		if b.previous != "END" && len(b.open) > 0 {
			b.open = append(b.open, word)
		}
	case "END":
		// In Snowflake END may also name a column.
		if tsql || b.innermost() == "CASE" || b.previous == ";" || b.previous == "BEGIN" {
			b.undecided = word
		}
	}
	b.previous, b.started = word, true
	return word == ";" && len(b.open) == 0
}

func (b *blockTracker) decide(next string, tsql bool) {
	if b.undecided == "BEGIN NAME" && next == ":=" { // it was a variable's name
		b.undecided = "BEGIN"
	}
	switch b.undecided {
	case "BEGIN":
		switch {
		case tsql && next == ";":
			b.open = append(b.open, "BEGIN")
		case next == "NAME", next == "WORK":
			b.undecided = "BEGIN NAME"
			return
		case transactionWords.has(next), next == "TRAN", next == "DISTRIBUTED":
		case b.innermost() == "DECLARE":
			b.open[len(b.open)-1] = "BEGIN"
		case next != "CATCH":
			b.open = append(b.open, "BEGIN")
		}
	case "END":
		goesOn := isOneOf(next, "IF", "FOR", "LOOP", "WHILE", "REPEAT")
		if tsql {
			goesOn = next == "TRY"
		}
		if !goesOn && len(b.open) > 0 {
			b.open = b.open[:len(b.open)-1]
		}
	}
	b.undecided = ""
}

func (b *blockTracker) innermost() string {
	if len(b.open) == 0 {
		return ""
	}
	return b.open[len(b.open)-1]
}

// batchTracker tells when a semicolon cannot end a T-SQL batch. A routine's body
// takes up the rest of it, an ELSE may follow one, and a GOTO may cross it.
type batchTracker struct {
	awaitsGo bool
	// recent are the last two tokens, in upper case, the latest first.
	recent      [2]string
	parentheses int
}

// takesWholeBatch are the kinds of object whose definition runs to the end of its batch.
var takesWholeBatch = wordSet{"PROC", "PROCEDURE", "FUNCTION", "TRIGGER", "VIEW"}

func (b *batchTracker) take(token string, inBlock bool) {
	word := upperASCII(token)
	switch previous := b.recent[0]; {
	case word == "(":
		b.parentheses++
	case word == ")":
		b.parentheses--
	case (previous == "CREATE" || previous == "ALTER") && takesWholeBatch.has(word):
		b.awaitsGo = true
	case word == "GOTO", word == ":" && b.parentheses == 0:
		b.awaitsGo = true
	}
	// DROP TABLE IF EXISTS has a name where the statement IF has a parenthesis.
	isIf := b.recent[0] == "IF" && word != "EXISTS" || b.recent == [2]string{"EXISTS", "IF"} && word == "("
	if isIf && !inBlock {
		b.awaitsGo = true
	}
	b.recent = [2]string{word, b.recent[0]}
}
