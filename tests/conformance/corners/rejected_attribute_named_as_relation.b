// Attributes and relations share one name space.
// rejected: friend
agent A { attributes: public int friend; relations: public Agent friend; }
