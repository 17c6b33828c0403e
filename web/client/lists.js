/** @import {Feed} from './feed.js' */
/** @import {FeedQuery, Item, Notification, Person, Trend} from './types.js' */
/** @import {Transport} from './transport.js' */
import {route} from './transport.js';

/** The lists around the feeds. Each that has pages is a Feed, which is empty until `load()`. */
export class Lists {
  #transport;
  #open;

  /**
   * Use `client.lists`.
   * @param {Transport} transport
   * @param {(scene: string, path: string, query?: FeedQuery) => Feed<any>} open
   */
  constructor(transport, open) {
    this.#transport = transport;
    this.#open = open;
  }

  /** @type {(postId: string, query?: FeedQuery) => Feed<Item>} */
  replies = (postId, query) => this.#open('replies', route`/api/posts/${postId}/replies`, query);

  /** @type {(postId: string, query?: FeedQuery) => Feed<Item>} */
  quotes = (postId, query) => this.#open('quotes', route`/api/posts/${postId}/quotes`, query);

  /** @type {(postId: string, query?: FeedQuery) => Feed<Item>} */
  similar = (postId, query) => this.#open('similar', route`/api/posts/${postId}/similar`, query);

  /** @type {(query?: FeedQuery) => Feed<Item>} */
  history = (query) => this.#open('history', '/api/history', query);

  /** @type {(postId: string, query?: FeedQuery) => Feed<Person>} */
  likers = (postId, query) => this.#open('likers', route`/api/posts/${postId}/likers`, query);

  /** @type {(postId: string, query?: FeedQuery) => Feed<Person>} */
  reposters = (postId, query) => this.#open('reposters', route`/api/posts/${postId}/reposters`, query);

  /** @type {(userId: string, query?: FeedQuery) => Feed<Person>} */
  followers = (userId, query) => this.#open('followers', route`/api/people/${userId}/followers`, query);

  /** @type {(userId: string, query?: FeedQuery) => Feed<Person>} */
  following = (userId, query) => this.#open('followed', route`/api/people/${userId}/following`, query);

  /** @type {(query?: FeedQuery) => Feed<Person>} */
  suggestedPeople = (query) => this.#open('suggested-people', '/api/suggestions/people', query);

  /** @type {(query?: FeedQuery) => Feed<Notification>} */
  notifications = (query) => this.#open('notifications', '/api/notifications', query);

  /** @param {string} at The time of the newest notification that the viewer has seen. */
  async markNotificationsRead(at) {
    await this.#transport.request('PUT', '/api/notifications/marker', {body: {at}});
  }

  /**
   * @param {string} postId
   * @returns {Promise<(Item | {unavailable: true})[]>} The posts above it, and then itself.
   */
  async thread(postId) {
    return (await this.#transport.request('GET', route`/api/posts/${postId}/thread`)).items;
  }

  /**
   * @param {string} userId
   * @returns {Promise<Person>}
   */
  person(userId) {
    return this.#transport.request('GET', route`/api/people/${userId}`);
  }

  /**
   * @param {{language?: string}} [query]
   * @returns {Promise<Trend[]>}
   */
  async trendingTags(query = {}) {
    return (await this.#transport.request('GET', '/api/trending/tags', {query})).items;
  }
}
