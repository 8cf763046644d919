package session

import "context"

const openCodeName = "opencode.db"
const subagentPrefix = "agent-"

func (c *Catalog) addOpenCode(ctx context.Context, db *database) error { return errSchema }
