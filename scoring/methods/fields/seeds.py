"""The built-in seed words: the paper's six fields, and other things that people write about."""

DEFAULT_FIELDS = {
    "diet": "food eat ate dinner lunch breakfast restaurant delicious cook recipe cake coffee pizza meal "
    "美食 好吃 餐厅 做菜 食谱 晚餐 火锅 蛋糕 小吃 味道 饮食 家常菜 水果 美味",
    "entertainment": "movie music concert singer actor television show celebrity film watched song comedy game "
    "videogame 娱乐 电影 音乐 明星 电视剧 综艺 演唱会 演员 歌手 导演 娱乐圈 游戏 玩家 动漫",
    "shopping": "shopping buy bought purchase purchased store mall discount sale price ordered coupon shop delivery "
    "购物 购买 商场 打折 优惠 网购 淘宝 下单 价格 快递 买 逛街 超市 促销",
    "sports": "sports football basketball tennis athlete gym running workout championship exercise swimming yoga "
    "baseball cycling 体育 运动 足球 篮球 比赛 球员 健身 跑步 冠军 联赛 奥运 球队 游泳 教练",
    "traveling": "travel trip vacation tourist flight hotel beach sightseeing journey abroad tour holiday camping "
    "island 旅游 旅行 景点 游客 度假 酒店 机票 风景 景区 出游 自驾 古镇 美景 游记",
    "work": "work job office boss colleague meeting project salary promotion career coworker manager interview client "
    "工作 上班 加班 同事 老板 会议 项目 工资 职场 面试 员工 求职 客户 升职",
}

# A document that is nearer to one of these than to any field is probably in none.
BACKGROUND = {
    "family": "family mother father sister brother parents 家人 妈妈 爸爸 父母 亲戚",
    "children": "baby child son daughter pregnancy toddler 宝宝 孩子 育儿 怀孕 儿子",
    "love": "love boyfriend girlfriend wife husband wedding 爱情 恋爱 结婚 老公 老婆",
    "friends": "friend friends talk chat conversation neighbor 朋友 聊天 友情 邻居",
    "feelings": "happy sad angry feeling life hope 开心 难过 心情 人生 生活",
    "greetings": "hello thanks congratulations nice wow agree 你好 谢谢 恭喜 哈哈 不错",
    "time": "today yesterday morning night week month 今天 昨天 早上 晚上 周末",
    "school": "school exam student teacher university homework 学校 考试 学生 老师 大学",
    "health": "health doctor hospital disease medicine sleep 健康 医生 医院 疾病 养生",
    "politics": "politics government president election law police 政治 政府 总统 选举 警察",
    "military": "military army war weapon missile soldier 军事 军队 战争 武器 导弹",
    "finance": "money bank stock economy investment tax 财经 银行 股票 经济 投资",
    "technology": "technology computer software phone internet app 科技 电脑 软件 手机 互联网",
    "science": "science research space planet scientist discovery 科学 研究 宇宙 科学家 发现",
    "cars": "car drive engine vehicle traffic truck 汽车 开车 发动机 车型 司机",
    "home": "house home garden furniture cleaning apartment 房子 装修 家具 打扫 房价",
    "animals": "dog cat pet animal bird puppy 宠物 动物 小狗 猫咪",
    "weather": "weather rain sunny snow cold flowers 天气 下雨 晴天 下雪 气温",
    "history": "history ancient emperor dynasty king century 历史 古代 皇帝 朝代 将军",
    "religion": "god church prayer faith religion temple 宗教 祈祷 信仰 佛教",
    "literature": "book poem writer painting novel art 文学 诗歌 作家 书法 小说",
    "fashion": "fashion dress makeup hair beauty style 时尚 穿搭 化妆 发型 护肤",
}

BUILT_IN = {name: seeds.split() for name, seeds in (DEFAULT_FIELDS | BACKGROUND).items()}
