package grammar

// Snowflake's policies change what a query returns, so attaching one is not supported.
var (
	columnPolicyGaps = gaps{
		snowflake: []gap{
			gapOf("a masking policy", "[ WITH ] MASKING POLICY <name> [ USING ( ... ) ]"),
			gapOf("a projection policy", "[ WITH ] PROJECTION POLICY <name>"),
		},
	}
	tablePolicyGaps = gaps{
		snowflake: []gap{
			gapOf("a row access policy", "[ WITH ] ROW ACCESS POLICY <name> ON ( ... )"),
			gapOf("an aggregation policy", "[ WITH ] AGGREGATION POLICY <name> [ ENTITY KEY ( ... ) ]"),
			gapOf("a join policy", "[ WITH ] JOIN POLICY <name> [ ALLOWED JOIN KEYS ( ... ) ]"),
			gapOf("a privacy policy", "[ WITH ] PRIVACY POLICY <name> [ ENTITY KEY ( ... ) ]"),
			gapOf("a storage lifecycle policy", "[ WITH ] STORAGE LIFECYCLE POLICY <name> ON ( ... )"),
		},
	}
)

// label reads the tags or the contacts of one of Snowflake's objects.
func (c cursor) label() bool {
	if c.tsql() || !c.atForm(labelHead) {
		return false
	}
	c.take("WITH")
	c.Next()
	c.optionList()
	return true
}

var labelHead = formOf("[ WITH ] TAG|CONTACT (")
