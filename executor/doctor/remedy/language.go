package remedy

import "copyinto/grammar/dialect"

// language is the SQL in which a dialect's fixes are written.
type language struct {
	// transact is set for Transact-SQL, whose functions and statements are other than Snowflake's.
	transact bool
	// outputOptions are the options of a load that make it write a file.
	outputOptions []string
	// lacksRowCount is set where there is no @@ROWCOUNT.
	lacksRowCount bool
}

var transactSQL = language{
	transact:      true,
	outputOptions: []string{"ERRORFILE", "ERRORFILE_DATA_SOURCE", "ERRORFILE_CREDENTIAL", "ERRORFILE_LOCATION"},
}

var languages = dialect.Table[language]{
	dialect.SQLServer: transactSQL, dialect.Fabric: transactSQL,
	dialect.Synapse: {transact: true, outputOptions: transactSQL.outputOptions, lacksRowCount: true},
}

func (s *Subject) isTSQL() bool { return languages[s.Scope.Settings.Dialect].transact }
