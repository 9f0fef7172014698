/* An intrusive circular list. A zeroed link is on no list; a head needs list_init(). */
#pragma once

#include <stdbool.h>

#include "core/base/check.h"

struct list {
    struct list *next, *previous;
};

static inline void list_init(struct list *head)
{
    head->next = head->previous = head;
}

static inline bool list_empty(const struct list *head)
{
    return head->next == head;
}

static inline bool list_linked(const struct list *link)
{
    return link->next != NULL;
}

static inline void list_append(struct list *head, struct list *link)
{
    CHECK(!list_linked(link));
    *link = (struct list){.next = head, .previous = head->previous};
    head->previous->next = link;
    head->previous = link;
}

/* Does nothing to a link that is on no list. */
static inline void list_remove(struct list *link)
{
    if (!list_linked(link)) return;
    link->next->previous = link->previous;
    link->previous->next = link->next;
    *link = (struct list){0};
}

/* Unlinks and returns the first link, or NULL. */
static inline struct list *list_pop(struct list *head)
{
    struct list *first = head->next;
    if (first == head) return NULL;
    head->next = first->next;
    head->next->previous = head;
    *first = (struct list){0};
    return first;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `link` is the name being declared. */
#define LIST_EACH(link, head)                                                                      \
    for (struct list *link = (head)->next; link != (head); link = link->next)

/* The body may remove `link`, and no other. */
#define LIST_EACH_SAFE(link, head)                                                                 \
    for (struct list *link = (head)->next, *link##_next = link->next; link != (head);              \
         link = link##_next, link##_next = link->next)
/* NOLINTEND(bugprone-macro-parentheses) */
