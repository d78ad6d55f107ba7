const time = (...args) => new Date(...args).getTime();
const two = (below) => String(random(below)).padStart(2, '0');
const clock = () => pick(['', `${random(25)}:${two(61)}`, `${two(24)}:${two(60)}:${two(60)}`, `${two(24)}:${two(60)}:${two(60)}.${random(99999)}`]);
const zone = () => pick(['', '', 'Z', ' GMT', ' UTC+1', ' PST', '+05:30', ' -0800', ' GMT+0100 (Somewhere)', ' pm', ' AM', ' what']);
const day = () =>
  pick([
    `${1990 + random(50)}-${two(14)}-${two(33)}`,
    `${1990 + random(50)}/${random(14)}/${random(33)}`,
    `${random(14)}/${random(33)}/${pick([two(100), 2001])}`,
    `${pick(['', 'Tue, '])}${random(33)} ${pick(['Jan', 'march', 'OCT'])} ${1990 + random(50)}`,
    `${pick(['Feb', 'November'])} ${random(33)}${pick([', 2020', ''])}`,
    pick(['2020', '2020-06', '+002020-06-01', '', 'nonsense', '12 ']),
  ]);

repeatedly(1000, () => {
  note(Date.parse, day() + pick([' ', 'T', '']) + clock() + zone());
  note(Date.parse, day());

  // These days and hours include the changes of the clocks.
  const fields = [1990 + random(45), pick([2, 9, 10, random(30) - 9]), pick([1 + random(14), 25 + random(7)]), random(4), random(60)];
  note(time, ...fields);
  const date = new Date(...fields);
  note((name) => date[name](), pick(['toString', 'toDateString', 'toTimeString', 'getDay', 'getHours', 'getTimezoneOffset', 'getYear']));
  note((name) => date[name]('en-US').replace('\u202f', ' '), pick(['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']));
  note((name, ...args) => date[name](...args), pick(['setMonth', 'setHours', 'setUTCDate', 'setSeconds']), random(100) - 20, pick([random(50), 1.5]));
  note(Date.parse, String(date));

  const far = new Date((random(2 ** 30) - 2 ** 29) * 2 ** random(25));
  note((name) => far[name](), pick(['toISOString', 'toUTCString', 'toJSON', 'getUTCFullYear', 'getUTCDay', 'getUTCMilliseconds']));
});

note(() => Date.prototype.getTime.call({}));
note(() => Date.prototype.toISOString.call({}));
note(() => Date.prototype.setHours.call({}));
note(() => new Date(NaN).toISOString());
