// The allocator's lock, with a record of what its holder has changed. If that thread dies, the
// changes are undone and the lock is freed.
#ifndef AMBRO_RUNTIME_JOURNAL_H
#define AMBRO_RUNTIME_JOURNAL_H

// For a field of 32 bits.
#define CHANGE(field, value) (journal_note(&(field)), (field) = (value))

void journal_open(void);
void journal_note(void *field);
// The changes so far will stand.
void journal_commit(void);
void journal_close(void);

#endif
