package diag

// Presence marks a cause that is only whether a name is in use. A check of scripts cannot always know that.
type Presence uint8

const (
	// AbsentObject is a table, a stage, a procedure or the like that does not exist.
	AbsentObject Presence = iota + 1
	// The next three are names that the vendor lacks, and that a user might have defined.
	AbsentFunction
	AbsentTableFunction
	AbsentType
	// TakenName is a name that an object already has.
	TakenName
)
