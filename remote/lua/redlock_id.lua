-- Replies with what tells this server from all others, or '' if it does not say.
return runIDOf(info('server')) or ''
