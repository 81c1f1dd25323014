-- Replies with what tells this server from all others, or '' if it does not say.
return string.match(info('server'), 'run_id:(%w+)') or ''
